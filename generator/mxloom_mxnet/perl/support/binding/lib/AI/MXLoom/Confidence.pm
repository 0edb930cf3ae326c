package AI::MXLoom::Confidence;

use v5.26;
use warnings;

use parent 'AI::MXLoom::EvalMetric';

use AI::MXLoom::Idioms::Arguments;

use constant REQUIRED => AI::MXLoom::Idioms::Arguments::REQUIRED;

sub register_name {
    state $is_registered;
    AI::MXLoom->metric->register( 'confidence', __PACKAGE__ ) if !$is_registered++;
    return;
}

sub new {
    my ( $class, @arguments ) = @_;
    my @parameters = ( num_classes => REQUIRED, confidence_thresholds => REQUIRED, name => 'confidence' );
    my %given = AI::MXLoom::Idioms::Arguments::named( 'Confidence', 2, [ @parameters, output_names => undef, label_names => undef ], @arguments );
    my $self  = $class->SUPER::new( delete $given{name}, %given );
    @{$self}{qw(classes thresholds)} = @given{qw(num_classes confidence_thresholds)};
    return $self;
}

sub reset {
    my ($self) = @_;
    delete @{$self}{qw(claimed correct)};
    return;
}

sub update {
    my ( $self, $labels, $predictions ) = @_;
    ( $labels, $predictions ) = map { ref eq 'ARRAY' ? $_ : [$_] } $labels, $predictions;
    for my $output ( keys @{$labels} ) {
        my $probabilities = $predictions->[$output]->reshape( [ -1, $self->{classes} ] );
        my $truth = $labels->[$output]->reshape( [-1] )->as_in_context( $probabilities->context )
          ->one_hot( $self->{classes}, dtype => $probabilities->dtype );
        for my $level ( keys @{ $self->{thresholds} } ) {
            my $claims = $probabilities > $self->{thresholds}[$level];
            my ( $claimed, $correct ) = map { $_->sum( axis => 0 )->aslist } $claims, $claims * $truth;
            $self->{claimed}[$_][$level] += $claimed->[$_] for keys @{$claimed};
            $self->{correct}[$_][$level] += $correct->[$_] for keys @{$correct};
        }
    }
    return;
}

sub get {
    my ($self) = @_;
    my ( @names, @values );
    for my $class ( 0 .. $self->{classes} - 1 ) {
        for my $level ( keys @{ $self->{thresholds} } ) {
            my ( $correct, $claimed ) = map { $self->{$_}[$class][$level] // 0 } qw(correct claimed);
            push @names,  "P(v=$class|Conf>$self->{thresholds}[$level])=($correct/$claimed)";
            push @values, $claimed ? $correct / $claimed : 0 + 'NaN';
        }
    }
    return ( \@names, \@values );
}

1;

__END__

=head1 NAME

AI::MXLoom::Confidence - how often a class is right when its probability exceeds a threshold

=head1 SYNOPSIS

    my $metric = mx->metric->create( 'confidence', $num_classes, [ 0.5, 0.9 ] );

=head1 DESCRIPTION

An L<AI::MXLoom::EvalMetric> with one value for each class and threshold.

=cut
