use v5.26;
use warnings;
use Learn qw(learn);

my $iris  = learn->load_iris;
my $model = learn->make_pipeline( Learn::StandardScaler->new, Learn::LogisticRegression->new( strength => 10 ) );
$model->fit( $iris->data, $iris->target );
printf "accuracy %.2f\n", $model->score( $iris->data, $iris->target );
say $iris->target_names->[ $model->predict( [ [ 5.0, 3.4, 1.5, 0.2 ] ] )->[0] ];
eval { Learn::Ridge->new->predict( $iris->data ) };
say 'not fitted' if $@->isa('Learn::Error::NotFitted');
