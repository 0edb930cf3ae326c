# Answers perl_scripts.py's questions from the binding itself: null for yes, or what is missing.
use v5.26;
use warnings;

use JSON::PP qw(decode_json encode_json);
use Symbol   qw(qualify_to_ref);

use AI::MXLoom;

my $request      = decode_json( do { local $/ = undef; <STDIN> } );
my %is_namespace = map { $_ => 1 } @{ $request->{namespaces} };
my %is_operator  = map { $_ => 1 } @{ AI::MXLoom::Internal::Call::function( 'operator.operator_names', undef ) };
my %SHORTHAND    = (
    mx       => 'AI::MXLoom',
    nd       => AI::MXLoom->nd,
    sym      => AI::MXLoom->sym,
    gluon    => AI::MXLoom->gluon,
    nn       => AI::MXLoom->gluon->nn,
    rnn      => AI::MXLoom->gluon->rnn,
    autograd => AI::MXLoom->autograd,
);

sub renamed { my ($name) = @_; return $SHORTHAND{$name} // $name =~ s/\AAI::MXNet/AI::MXLoom/r }
sub file_of { my ($package) = @_; return "$package.pm" =~ s{::}{/}gr }

# Only the binding's own files are loaded, whatever else is on @INC.
sub is_module {
    my ($package) = @_;
    return -f ( $INC{'AI/MXLoom.pm'} =~ s{AI/MXLoom[.]pm\z}{}r . file_of($package) );
}

sub exists_as_class {
    my ($package) = @_;
    return 1 if is_module($package) && eval { require( file_of($package) ) };
    return scalar grep { !/::\z/ } keys %{ *{ qualify_to_ref("${package}::") }{HASH} };
}

sub has_method {
    my ( $package, $name ) = @_;
    return 1 if $package->can($name);

    # Arrays, symbols and their namespaces find operators by name.
    my ($frontend) = grep { $package->isa( $_->[0] ) || $package->isa( $_->[1] ) }
      [ $SHORTHAND{nd}, 'AI::MXLoom::NDArray' ], [ $SHORTHAND{sym}, 'AI::MXLoom::Symbol' ];
    return $frontend && ( $frontend->[0]->can($name) || $is_operator{$name} );
}

sub check_load {
    my ( $written, @imports ) = @_;
    my $module = renamed($written);
    return "the module $written is missing" if !is_module($module);
    if ( !eval { require( file_of($module) ) } ) {
        my ($lacking) = $@ =~ /\ACan't locate (\S+)/;
        return "$written needs $lacking, which is not installed" if $lacking;
        return "$written does not load: " . ( $@ =~ s/\n.*//sr );
    }
    local $SIG{__WARN__} = sub { };
    my @refused = grep {
        my $name = $_;
        !eval { package Script; $module->import($name); 1 }
    } @imports;
    return @refused ? "$written does not export @refused" : undef;
}

sub check_class {
    my ($written) = @_;
    return exists_as_class( renamed($written) ) ? undef : "the class $written is missing";
}

sub check_call {
    my ( $path, @names ) = @_;
    if ( $path eq '$F' ) {
        return check_call( nd => @names ) && check_call( sym => @names );
    }
    my $package = renamed($path);
    return "the class $path is missing" if !exists_as_class($package);
    for my $name (@names) {
        $path .= "->$name";
        return "$path is missing" if !has_method( $package, $name );

        # Only a namespace is called. Anything else might compute, write or download.
        last if !$is_namespace{$name};
        $package = eval { $package->$name };
        last if ref $package || ( $package // q{} ) !~ /\AAI::MXLoom::/;
    }
    return;
}

my %CHECKS = ( load => \&check_load, class => \&check_class, call => \&check_call );
print encode_json( [ map { my ( $kind, @parts ) = @{$_}; scalar $CHECKS{$kind}->(@parts) } @{ $request->{questions} } ] );
